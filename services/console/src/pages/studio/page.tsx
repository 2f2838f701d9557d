import { Episode, EpisodeList, type EpisodeSummary, LIMITS } from "@onetake/contracts";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { request } from "../../api.ts";
import { moment } from "../../format.ts";
import { useChange, useLive } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Loaded, Page } from "../../parts/basics.tsx";
import { openDialog } from "../../parts/dialog.tsx";
import { Input } from "../../parts/fields.tsx";
import { FormDialog } from "../../parts/forms.tsx";
import { Alert } from "../../parts/messages.tsx";
import { useKept } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { BookPage } from "./book/page.tsx";
import { moveFromBrowser, openEpisode, pathOf } from "./episodes.ts";

const nameOf = ({ title, opening }: EpisodeSummary): string => title || opening || t.studio.untitled;

export function StudioPage(): ReactNode {
  const [file, setFile] = useKept<File | undefined>("book", undefined);
  return file ? <BookPage file={file} onClose={() => setFile(undefined)} /> : <Episodes onFile={setFile} />;
}

function Episodes({ onFile }: { onFile: (file?: File) => void }): ReactNode {
  const list = useLive("admin/episodes", EpisodeList);
  const { busy, error, run } = useChange();
  useEffect(() => run(moveFromBrowser), []);
  const episodes = list.data?.episodes;
  const isFull = (episodes?.length ?? 0) >= LIMITS.episodes;
  const tools = (
    <Action className="primary" disabled={busy || !episodes || isFull} work={() => openEpisode({})}>
      {t.studio.newEpisode}
    </Action>
  );
  return (
    <Page title={t.pages.studio} hint={t.studio.hint} tools={tools}>
      <Alert error={error} />
      {isFull && <p className="notice">{t.studio.full(LIMITS.episodes)}</p>}
      <Loaded from={list}>
        {({ episodes }) => (
          <ul className="card">
            {episodes.length === 0 && <li className="empty">{t.studio.none}</li>}
            {episodes.map((episode) => (
              <li key={episode.id} className="row">
                <div className="grow">
                  <Link href={`/studio/${episode.id}`}>
                    <span className="clipped">{nameOf(episode)}</span>
                  </Link>
                  <p className="muted">{moment(episode.updatedAt)}</p>
                </div>
                <button onClick={() => openDialog(<DeleteDialog {...episode} />)}>{t.actions.delete}</button>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <div className="card padded">
        <Input
          label={t.book.open}
          type="file"
          accept=".txt,.md,.markdown,.docx,.epub"
          onChange={({ target }) => onFile(target.files?.[0])}
        />
      </div>
    </Page>
  );
}

function DeleteDialog(episode: EpisodeSummary): ReactNode {
  const erase = (): Promise<Episode> => request("DELETE", pathOf(episode.id), Episode);
  return (
    <FormDialog title={nameOf(episode)} hint={t.studio.deleteHint} verb={t.studio.deleteEpisode} onSubmit={erase} />
  );
}
