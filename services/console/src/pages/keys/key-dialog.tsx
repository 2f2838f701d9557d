import { CreatedKey, type KeyChanges, KeyInfo, KeyList, type ModelList, type Tenant } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { isRefusal, randomHex, Refusal, request } from "../../api.ts";
import { named } from "../../format.ts";
import { Check, Input, Select } from "../../parts/fields.tsx";
import { FieldError } from "../../parts/form-alert.tsx";
import {
  AllowList,
  allowListIn,
  BudgetFields,
  budgetIn,
  changesIn,
  FormDialog,
  LimitField,
  numberIn,
  textIn,
} from "../../parts/forms.tsx";
import { t } from "../../words/index.ts";
import { mergeBudget, mergeList } from "./merge.ts";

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

const reuseChoiceOf = (key?: KeyInfo): string => (key?.reuse ? "on" : key?.reuse === false ? "off" : "default");

interface Props {
  existing?: KeyInfo;
  models: ModelList;
  tenants?: Tenant[];
  onCreate?: (key: CreatedKey) => void;
  onClose: () => void;
}

export function KeyDialog({ models, tenants = [], onCreate, onClose, ...live }: Props): ReactNode {
  // The list goes on refreshing behind the dialog.
  const [existing] = useState(live.existing);
  const [isNewTenant, setNewTenant] = useState(false);

  async function save(form: FormData): Promise<void> {
    const settings: KeyChanges = {
      name: textIn(form, "name"),
      kinds: allowListIn(form, "kinds"),
      voices: allowListIn(form, "voices"),
      imageModels: allowListIn(form, "imageModels"),
      maxCostPerJob: numberIn(form, "maxCostPerJob") ?? null,
      approveAbove: numberIn(form, "approveAbove") ?? null,
      budget: budgetIn(form),
      review: form.has("review"),
    };
    // To `changesIn`, false is the same as unset, and for this setting it is not.
    const choice = textIn(form, "reuse");
    const reuse = choice === reuseChoiceOf(existing) ? undefined : choice === "default" ? null : choice === "on";
    if (existing) await changeKey(existing, { ...changesIn(settings, existing), reuse });
    else onCreate?.(await createKey({ ...settings, reuse, tenant: textIn(form, "tenant").trim() }));
  }

  return (
    <FormDialog
      title={existing?.name ?? t.newKey}
      hint={t.amountsIn(models.currency)}
      onSubmit={save}
      onClose={onClose}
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
      <Select label={t.reuse} names={t.reuseChoices} name="reuse" defaultValue={reuseChoiceOf(existing)} />
      <Check label={t.review} name="review" defaultChecked={existing?.review ?? false} />
      <AllowList
        name="kinds"
        label={t.jobKinds}
        choices={Object.keys(t.kinds)}
        names={t.kinds}
        allowed={existing?.kinds}
      />
      <AllowList
        name="voices"
        label={t.voices}
        choices={models.voices.map(({ id }) => id)}
        allowed={existing?.voices}
      />
      <AllowList
        name="imageModels"
        label={t.imageModels}
        choices={models.imageModels.map(({ id }) => id)}
        allowed={existing?.imageModels}
      />
    </FormDialog>
  );
}
