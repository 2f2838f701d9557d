import type { BookPlan, ProseCast } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { described } from "../../../format.ts";
import { useModels } from "../../../live.ts";
import { Field, Select } from "../../../parts/basics.tsx";
import { t } from "../../../words/index.ts";

export type Cast = ProseCast & { voice?: string };

export function BookCast({ plan, onChange }: { plan: BookPlan; onChange: (cast: Cast) => void }): ReactNode {
  const voices = described(useModels().data?.voices ?? []);
  const [name, setName] = useState("");
  const { voice, quotes, characters = {} } = plan;
  const label = (words: string, role: string): string =>
    `${words} · ${t.book.lineCount(plan.cast.find((each) => each.role === role)?.lines ?? 0)}`;
  function give(character: string, id: string): void {
    const others = Object.entries({ ...characters, [character]: id }).filter(([, each]) => each);
    onChange({ characters: Object.fromEntries(others) });
  }
  return (
    <div className="cast">
      <Select
        label={label(t.book.narrator, "narrator")}
        names={voices}
        value={voice}
        onChange={({ target }) => onChange({ voice: target.value })}
      />
      <Select
        label={quotes ? label(t.book.quotes, "quotes") : t.book.quotes}
        names={{ "": t.book.asNarrator, ...voices }}
        value={quotes ?? ""}
        onChange={({ target }) => onChange({ quotes: target.value })}
      />
      {Object.entries(characters).map(([character, id]) => (
        <Select
          key={character}
          label={label(character, character)}
          names={{ ...voices, "": t.studio.remove }}
          value={id}
          onChange={({ target }) => give(character, target.value)}
        />
      ))}
      <form
        className="pair"
        onSubmit={(event) => {
          event.preventDefault();
          give(name.trim(), Object.keys(voices).find((id) => id !== voice && id !== quotes) ?? voice);
          setName("");
        }}
      >
        <Field label={t.book.character}>
          <input value={name} onChange={({ target }) => setName(target.value)} />
        </Field>
        <button disabled={!name.trim()}>{t.book.addCharacter}</button>
      </form>
    </div>
  );
}
