import { EPISODE_FILES, type EpisodeContent, type FrontMatter, LIMITS, UploadedFile } from "@onetake/contracts";
import type { ReactNode } from "react";
import { PICTURE_TYPES, request } from "../../api.ts";
import { useChange } from "../../live.ts";
import { Input } from "../../parts/fields.tsx";
import { Alert } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import type { Change } from "./autosave.ts";

interface ExtrasProps {
  episode: EpisodeContent;
  change: Change;
  /** A page cannot open the files that the front matter names, so it asks for them. */
  named?: FrontMatter;
}

/** The title, the music and the cover. */
export function Extras({ episode: { title, files }, change, named }: ExtrasProps): ReactNode {
  const { busy, error, run } = useChange();
  const missing = EPISODE_FILES.flatMap((field) => (files[field] ? [] : (named?.[field] ?? [])));
  const upload = (field: (typeof EPISODE_FILES)[number], file?: File): void =>
    run(
      async () =>
        file &&
        change({
          files: {
            ...files,
            [field]: { id: (await request("POST", "files", UploadedFile, file)).id, name: file.name },
          },
        }),
    );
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
            placeholder={named?.tags?.title}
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
                onChange={({ target }) => upload(field, target.files?.[0])}
              />
            ),
          )}
        </div>
        <Alert error={error} />
      </div>
    </details>
  );
}
