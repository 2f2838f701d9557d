import { Draft } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../api.ts";
import { dotted, moment } from "../format.ts";
import { playOneAtATime } from "../players.ts";
import { language, t } from "../words/index.ts";
import { openDialog } from "./dialog.tsx";
import { FormDialog } from "./forms.tsx";
import { Consents } from "./job-parts.tsx";

type Decision = "approve" | "reject" | "withdraw" | "erase";

function decisionsFor({ status, isRejected, isGoingLive }: Draft): Decision[] {
  if (status === "published" || isGoingLive) return ["withdraw"];
  return status === "approved" ? ["reject"] : isRejected ? ["erase", "approve"] : ["reject", "approve"];
}

/** Makes the frame as tall as the preview, so that nothing lies hidden below its picture. */
function showWhole(frame: HTMLIFrameElement): void {
  const page = frame.contentDocument;
  if (!page) return;
  playOneAtATime(page);
  const fit = (): void => void (frame.style.height = `${page.documentElement.offsetHeight + 2}px`);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(page.documentElement);
}

function Changes({ parts, wasApproved }: NonNullable<Draft["changes"]>): ReactNode {
  const names = new Intl.ListFormat(language).format(parts.map((part) => t.drafts.parts[part]));
  return (
    <p className="notice">
      {wasApproved ? t.drafts.replacesApproved : t.drafts.replaces}{" "}
      {names ? t.drafts.changed(names) : t.drafts.unchanged}
    </p>
  );
}

/** A draft that can be approved is open, since what is approved must have been on show. */
export function DraftRow({ draft, onDecided }: { draft: Draft; onDecided?: () => void }): ReactNode {
  const { id, revision, title, tenant, platform, status, isRejected, previewUrl, post, consents, updatedAt } = draft;
  const isOpen = decisionsFor(draft).includes("approve");
  const preview = `..${previewUrl.slice(previewUrl.lastIndexOf("/previews/"))}`;
  // The dialog keeps the revision that was on show, so that a change since then refuses the decision.
  const decide = (decision: Decision): void =>
    openDialog(
      <FormDialog
        title={title}
        hint={t.drafts.outcomes[decision]}
        verb={t.drafts.decisions[decision]}
        onSubmit={() => request("POST", `admin/drafts/${id}/${decision}`, Draft, { revision })}
        onSaved={onDecided}
      />,
    );
  return (
    <li className="stack padded draft" aria-label={title}>
      <div className="spread wrapping">
        <div className="grow">
          <p className="words">{title}</p>
          <p className="muted">
            <span className={`badge ${post ? "Succeeded" : ""}`}>
              {t.drafts.statuses[draft.isWithdrawn ? "withdrawn" : isRejected ? "rejected" : status]}
            </span>{" "}
            {dotted(tenant, platform, moment(updatedAt))} ·{" "}
            <a href={post && /^https?:/.test(post.url) ? post.url : preview} target="_blank">
              {post ? t.drafts.post : t.drafts.preview}
            </a>
          </p>
        </div>
        <div className="buttons">
          {decisionsFor(draft).map((decision) => (
            <button key={decision} className={decision === "approve" ? "primary" : ""} onClick={() => decide(decision)}>
              {t.drafts.decisions[decision]}
            </button>
          ))}
        </div>
      </div>
      {isOpen && draft.changes && <Changes {...draft.changes} />}
      {isOpen && (
        <iframe
          key={revision}
          src={preview}
          title={t.drafts.preview}
          sandbox="allow-same-origin"
          loading="lazy"
          onLoad={({ currentTarget }) => showWhole(currentTarget)}
        />
      )}
      {isOpen && <Consents of={consents} />}
    </li>
  );
}
