import { Draft } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { request } from "../api.ts";
import { moment } from "../format.ts";
import { playOneAtATime } from "../players.ts";
import { t } from "../words/index.ts";
import { FormDialog } from "./forms.tsx";
import { Consents } from "./job-parts.tsx";

type Decision = "approve" | "reject" | "withdraw" | "erase";

function decisionsFor({ status, isRejected, isGoingLive }: Draft): Decision[] {
  if (status === "published" || isGoingLive) return ["withdraw"];
  return status === "approved" ? ["reject"] : isRejected ? ["erase", "approve"] : ["reject", "approve"];
}

/** A draft that awaits a decision is open, since what is approved must have been on show. */
export function DraftRow({
  draft,
  isOpen,
  onDecided,
}: {
  draft: Draft;
  isOpen?: boolean;
  onDecided?: () => void;
}): ReactNode {
  // The draft is kept as it was when the button was pressed, so that a change since then refuses the decision.
  const [deciding, setDeciding] = useState<{ decision: Decision; seen: Draft }>();
  const { id, revision, title, tenant, platform, status, isRejected, previewUrl, post, consents, updatedAt } = draft;
  const preview = `..${previewUrl.slice(previewUrl.lastIndexOf("/previews/"))}`;
  return (
    <li className="stack padded draft" aria-label={title}>
      <div className="spread wrapping">
        <div className="grow">
          <p className="words">{title}</p>
          <p className="muted">
            <span className={`badge ${post ? "Succeeded" : ""}`}>
              {t.drafts.statuses[isRejected ? "rejected" : status]}
            </span>{" "}
            {[tenant, platform, moment(updatedAt)].join(" · ")} ·{" "}
            <a href={post && /^https?:/.test(post.url) ? post.url : preview} target="_blank">
              {post ? t.drafts.post : t.drafts.preview}
            </a>
          </p>
        </div>
        <div className="buttons">
          {decisionsFor(draft).map((decision) => (
            <button
              key={decision}
              className={decision === "approve" ? "primary" : undefined}
              onClick={() => setDeciding({ decision, seen: draft })}
            >
              {t.drafts.decisions[decision]}
            </button>
          ))}
        </div>
      </div>
      {isOpen && (
        <iframe
          key={revision}
          src={preview}
          title={t.drafts.preview}
          sandbox="allow-same-origin"
          loading="lazy"
          onLoad={({ currentTarget: { contentDocument } }) => contentDocument && playOneAtATime(contentDocument)}
        />
      )}
      {isOpen && <Consents of={consents} />}
      {deciding && (
        <FormDialog
          title={deciding.seen.title}
          hint={t.drafts.outcomes[deciding.decision]}
          verb={t.drafts.decisions[deciding.decision]}
          onSubmit={() =>
            request("POST", `admin/drafts/${id}/${deciding.decision}`, Draft, { revision: deciding.seen.revision })
          }
          onSaved={() => [setDeciding(undefined), onDecided?.()]}
          onClose={() => setDeciding(undefined)}
        />
      )}
    </li>
  );
}
