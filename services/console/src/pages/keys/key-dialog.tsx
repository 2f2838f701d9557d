import { CreatedKey, type KeyChanges, KeyInfo, KeyList, type ModelList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { isRefusal, randomHex, Refusal, request } from "../../api.ts";
import { named } from "../../format.ts";
import { useTenants } from "../../live.ts";
import { openDialog } from "../../parts/dialog.tsx";
import { Check, Input, Select } from "../../parts/fields.tsx";
import { FieldError } from "../../parts/form-alert.tsx";
import { FormDialog, textIn } from "../../parts/forms.tsx";
import { t } from "../../words/index.ts";
import { AllowList, allowListIn } from "./allow-list.tsx";
import { BudgetFields, budgetIn, LimitField, numberIn } from "./limits.tsx";
import { changesIn, mergeBudget, mergeList } from "./merge.ts";
import { NewKeyDialog } from "./new-key-dialog.tsx";

/** No tenant's name is a space. */
const NEW_TENANT = " ";

/** The page makes the key, and keeps it until the answer has come, so that saving again makes no second one. */
async function createKey(settings: KeyChanges & { tenant: string }): Promise<CreatedKey> {
  const place = `onetake.unanswered-key ${JSON.stringify([settings.tenant, settings.name])}`;
  const key = sessionStorage.getItem(place) ?? `otk_${randomHex(24)}`;
  sessionStorage.setItem(place, key);
  const created = await request("POST", "admin/keys", CreatedKey, { ...settings, key }).catch((error: unknown) => {
    if (isRefusal(error, "wrong_state")) sessionStorage.removeItem(place);
    const isLookAlike = error instanceof Refusal && error.message.includes("newTenant");
    throw isLookAlike ? new FieldError("tenant", t.likeAnotherTenant) : error;
  });
  sessionStorage.removeItem(place);
  return created;
}

async function changeKey(shown: KeyInfo, changes: KeyChanges): Promise<void> {
  const current = (await request("GET", "admin/keys", KeyList)).keys.find(({ id }) => id === shown.id) ?? shown;
  const { budget, kinds, voices, imageModels } = changes;
  await request("PATCH", `admin/keys/${shown.id}`, KeyInfo, {
    ...changes,
    budget: budget === undefined ? undefined : mergeBudget(budget, shown.budget, current.budget),
    kinds: kinds && mergeList(kinds, shown.kinds, current.kinds),
    voices: voices && mergeList(voices, shown.voices, current.voices),
    imageModels: imageModels && mergeList(imageModels, shown.imageModels, current.imageModels),
  });
}

const REUSE: Record<string, boolean | null> = { default: null, on: true, off: false };

export function KeyDialog({ existing, models }: { existing?: KeyInfo; models: ModelList }): ReactNode {
  const tenants = useTenants();
  const reuse = Object.keys(REUSE).find((choice) => REUSE[choice] === existing?.reuse);
  const [isNewTenant, setNewTenant] = useState(false);

  function save(form: FormData): Promise<CreatedKey | void> {
    const settings: KeyChanges = {
      name: textIn(form, "name"),
      kinds: allowListIn(form, "kinds"),
      voices: allowListIn(form, "voices"),
      imageModels: allowListIn(form, "imageModels"),
      maxCostPerJob: numberIn(form, "maxCostPerJob") ?? null,
      approveAbove: numberIn(form, "approveAbove") ?? null,
      budget: budgetIn(form),
      review: form.has("review"),
      reuse: REUSE[textIn(form, "reuse")],
    };
    if (!existing) return createKey({ ...settings, tenant: textIn(form, "tenant").trim() });
    return changeKey(existing, changesIn(settings, { ...existing, review: existing.review ?? false }));
  }

  const showOnce = (created: CreatedKey | void): void => created && openDialog(<NewKeyDialog created={created} />);
  return (
    <FormDialog
      title={existing?.name ?? t.newKey}
      hint={t.amountsIn(models.currency)}
      onSubmit={save}
      onSaved={showOnce}
    >
      <div className="pair">
        <Input label={t.name} name="name" required defaultValue={existing?.name} />
        {existing ? (
          <Input label={t.tenant} disabled value={existing.tenant} />
        ) : (
          <Select
            label={t.tenant}
            names={{ ...named(tenants), [NEW_TENANT]: t.newTenant }}
            blank=""
            name={isNewTenant ? undefined : "tenant"}
            required
            onValue={(tenant) => setNewTenant(tenant === NEW_TENANT)}
          />
        )}
      </div>
      {isNewTenant && <Input label={t.newTenantName} name="tenant" required />}
      <BudgetFields budget={existing?.budget} />
      <div className="pair">
        <LimitField name="maxCostPerJob" value={existing?.maxCostPerJob} />
        <LimitField name="approveAbove" value={existing?.approveAbove} />
      </div>
      <Select label={t.reuse} names={t.reuseChoices} name="reuse" defaultValue={reuse} />
      <Check label={t.review} name="review" defaultChecked={existing?.review ?? false} />
      <AllowList name="kinds" of={existing} models={models} />
      <AllowList name="voices" of={existing} models={models} />
      <AllowList name="imageModels" of={existing} models={models} />
    </FormDialog>
  );
}
