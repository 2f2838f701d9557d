import type { JobKind, KeyInfo, ModelList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { Check } from "../../parts/fields.tsx";
import { t } from "../../words/index.ts";

/** What a key can be limited to some of. */
export const LIST_LABELS = { kinds: t.jobKinds, voices: t.voices, imageModels: t.imageModels };
type ListName = keyof typeof LIST_LABELS;

export const choiceName = (list: ListName, id: string): string => (list === "kinds" ? t.kinds[id as JobKind] : id);

/** No list allows everything, and an empty one nothing, so having a list is a choice of its own. */
export function AllowList({ name, of, models }: { name: ListName; of?: KeyInfo; models: ModelList }): ReactNode {
  const allowed: string[] | undefined = of?.[name] ?? undefined;
  const offered = name === "kinds" ? Object.keys(t.kinds) : models[name].map(({ id }) => id);
  const [isLimited, setLimited] = useState(Boolean(allowed));
  return (
    <fieldset aria-label={LIST_LABELS[name]}>
      <div className="spread">
        {LIST_LABELS[name]}
        <Check label={t.onlySome} className="muted" name={`${name}.limited`} checked={isLimited} onValue={setLimited} />
      </div>
      {isLimited && (
        <div className="choices">
          {[...new Set([...offered, ...(allowed ?? [])])].map((id) => (
            <Check
              key={id}
              label={choiceName(name, id)}
              name={name}
              value={id}
              defaultChecked={allowed?.includes(id)}
            />
          ))}
        </div>
      )}
    </fieldset>
  );
}

export const allowListIn = <T extends string>(form: FormData, name: ListName): T[] | null =>
  form.has(`${name}.limited`) ? (form.getAll(name) as T[]) : null;
