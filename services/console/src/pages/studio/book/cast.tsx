import type { BookPlan, ProseCast } from "@onetake/contracts";
import type { ReactNode } from "react";
import { described } from "../../../format.ts";
import { useModels } from "../../../live.ts";
import { Input, Select } from "../../../parts/fields.tsx";
import { textIn } from "../../../parts/forms.tsx";
import { t } from "../../../words/index.ts";

export type Cast = ProseCast & { voice?: string };

export function BookCast({ plan, onChange }: { plan: BookPlan; onChange: (cast: Cast) => void }): ReactNode {
  const voices = described(useModels().data?.voices ?? []);
  const { voice, quotes, characters = {} } = plan;
  const label = (words: string, role: string): string =>
    `${words} · ${t.book.lineCount(plan.cast.find((each) => each.role === role)?.lines ?? 0)}`;
  function give(character: string, id: string): void {
    const others = Object.entries({ ...characters, [character]: id }).filter(([, each]) => each);
    onChange({ characters: Object.fromEntries(others) });
  }
  const freeVoice = Object.keys(voices).find((id) => id !== voice && id !== quotes) ?? voice;
  return (
    <div className="cast">
      <Select
        label={label(t.book.narrator, "narrator")}
        names={voices}
        value={voice}
        onValue={(voice) => onChange({ voice })}
      />
      <Select
        label={quotes ? label(t.book.quotes, "quotes") : t.book.quotes}
        names={{ "": t.book.asNarrator, ...voices }}
        value={quotes ?? ""}
        onValue={(quotes) => onChange({ quotes })}
      />
      {Object.entries(characters).map(([character, id]) => (
        <Select
          key={character}
          label={label(character, character)}
          names={{ ...voices, "": t.studio.remove }}
          value={id}
          onValue={(chosen) => give(character, chosen)}
        />
      ))}
      <form className="pair" action={(form) => give(textIn(form, "name").trim(), freeVoice)}>
        <Input label={t.book.character} name="name" required pattern=".*\S.*" />
        <button>{t.book.addCharacter}</button>
      </form>
    </div>
  );
}
