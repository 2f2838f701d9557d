import { EPISODE_FILES, LIMITS } from "@onetake/contracts";
import type { ReactNode } from "react";
import { PICTURE_TYPES, uploaded } from "../../api.ts";
import { useChange } from "../../live.ts";
import { Input } from "../../parts/fields.tsx";
import { Alert } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import type { Editing } from "./editing.ts";

/** The title, the music and the cover. */
export function Extras({ episode: { title, files }, change, plan }: Editing): ReactNode {
  const { busy, error, run } = useChange();
  // A page cannot open the files that the front matter names, so it asks for them.
  const missing = EPISODE_FILES.flatMap((field) => (files[field] ? [] : (plan?.settings[field] ?? [])));
  async function upload(field: (typeof EPISODE_FILES)[number], file?: File): Promise<void> {
    if (file) change({ files: { ...files, [field]: { id: await uploaded(file), name: file.name } } });
  }
  return (
    <details open={missing.length > 0 || undefined}>
      <summary>{t.studio.extras}</summary>
      <div className="stack">
        {missing.length > 0 && <p className="muted">{t.studio.chooseFiles(missing.join(", "))}</p>}
        <div className="cast">
          <Input
            label={t.studio.title}
            value={title}
            maxLength={LIMITS.tagChars}
            placeholder={plan?.settings.tags?.title}
            onValue={(title) => change({ title })}
          />
          {EPISODE_FILES.map((field) =>
            files[field] ? (
              <div key={field} className="spread">
                <p className="clipped">
                  {t.studio[field]} · {files[field].name}
                </p>
                <button onClick={() => change({ files: { ...files, [field]: undefined } })}>{t.studio.remove}</button>
              </div>
            ) : (
              <Input
                key={field}
                label={t.studio[field]}
                type="file"
                disabled={busy}
                accept={field === "cover" ? PICTURE_TYPES : "audio/*"}
                onChange={({ target }) => run(() => upload(field, target.files?.[0]))}
              />
            ),
          )}
        </div>
        <Alert error={error} />
      </div>
    </details>
  );
}
