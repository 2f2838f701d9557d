import { KeyInfo, type ModelList } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../../api.ts";
import { budgetText, money } from "../../format.ts";
import { Badges } from "../../parts/basics.tsx";
import { openDialog } from "../../parts/dialog.tsx";
import { Check } from "../../parts/fields.tsx";
import { FormDialog } from "../../parts/forms.tsx";
import { t } from "../../words/index.ts";
import { choiceName, LIST_LABELS } from "./allow-list.tsx";
import { KeyDialog } from "./key-dialog.tsx";

function rulesOf(info: KeyInfo, currency: string): string[] {
  const { budget, maxCostPerJob, approveAbove, review } = info;
  const list = (name: keyof typeof LIST_LABELS): unknown =>
    info[name] && t.labelled(LIST_LABELS[name], info[name].map((id) => choiceName(name, id)).join(", ") || "–");
  return [
    budget && budgetText(budget, currency),
    typeof maxCostPerJob === "number" && `${t.maxCostPerJob} ${money(maxCostPerJob, currency)}`,
    typeof approveAbove === "number" && `${t.approveAbove} ${money(approveAbove, currency)}`,
    review && t.review,
    list("kinds"),
    list("voices"),
    list("imageModels"),
  ].filter((rule) => typeof rule === "string");
}

export function KeyRow({ info, models }: { info: KeyInfo; models: ModelList }): ReactNode {
  return (
    <li className="row wrapping">
      <div className="grow">
        <p>
          <strong>{info.name}</strong>{" "}
          <span className="muted">
            {info.tenant} · <code>{info.hint}</code>
          </span>
        </p>
        <Badges of={rulesOf(info, models.currency)} />
      </div>
      {info.revokedAt ? (
        <span className="badge Failed">{t.revoked}</span>
      ) : (
        <div className="buttons">
          <button onClick={() => openDialog(<KeyDialog existing={info} models={models} />)}>{t.edit}</button>
          <button onClick={() => openDialog(<RevokeDialog {...info} />)}>{t.revoke}</button>
        </div>
      )}
    </li>
  );
}

function RevokeDialog({ id, name }: KeyInfo): ReactNode {
  const revoke = (form: FormData): Promise<KeyInfo> =>
    request("DELETE", `admin/keys/${id}?keepJobs=${form.has("keepJobs")}`, KeyInfo);
  return (
    <FormDialog title={`${t.revoke} ${name}`} hint={t.revokeHint} verb={t.revoke} onSubmit={revoke}>
      <Check label={t.keepJobs} name="keepJobs" />
    </FormDialog>
  );
}
