import { type ReactNode, useLayoutEffect } from "react";
import { described } from "../../format.ts";
import { useModels } from "../../live.ts";
import { Select, TextArea } from "../../parts/fields.tsx";
import { t } from "../../words/index.ts";
import type { Editing } from "./editing.ts";
import { changeBetween } from "./merge.ts";

export function ScriptBox({ box, episode: { script }, change }: Editing): ReactNode {
  // Setting the whole value would throw the caret to the end whenever another tab's words come in.
  useLayoutEffect(() => {
    if (!box.current || box.current.value === script) return;
    const { from, to, put } = changeBetween(box.current.value.split(""), script.split(""));
    box.current.setRangeText(put.join(""), from, to, "preserve");
  }, [box, script]);
  return (
    <TextArea
      label={t.studio.script}
      ref={box}
      rows={9}
      placeholder={t.studio.example}
      onInput={({ currentTarget }) => change({ script: currentTarget.value })}
    />
  );
}

/** Where each line of the script lies, as the service counts them. */
export const lineSpans = (script: string): [from: number, to: number][] =>
  [...script.matchAll(/(?<=^|[\n\u0085\u2028\u2029])[^\n\u0085\u2028\u2029]*/g)].map(({ 0: line, index }) => [
    index,
    index + line.length,
  ]);

export function showLine(box: HTMLTextAreaElement | null, line: number): void {
  if (!box) return;
  const [from, to] = lineSpans(box.value)[line - 1] ?? [0, 0];
  // A browser scrolls to the caret when the box gets the focus, and not to a selection.
  box.setSelectionRange(from, from);
  box.focus();
  box.setSelectionRange(from, to);
  box.scrollIntoView({ block: "start" });
}

export function CastFields({ plan, episode, change }: Editing): ReactNode {
  const offered = useModels().data?.voices ?? [];
  if (!plan) return null;
  const voices = described([...plan.fittingVoices.map((id) => ({ id })), ...offered]);
  return (
    <div className="cast">
      {Object.entries(plan.cast).map(([role, planned]) => {
        const id = Object.hasOwn(episode.voices, role) ? (episode.voices[role] ?? "") : planned;
        return (
          <Select
            key={role}
            label={plan.hasRoles ? t.studio.voiceOf(role) : t.voice}
            names={{ ...voices, [id]: voices[id] ?? id, "": t.studio.leaveOut }}
            value={id}
            onValue={(chosen) => change({ voices: { ...episode.voices, [role]: chosen } })}
          />
        );
      })}
    </div>
  );
}
