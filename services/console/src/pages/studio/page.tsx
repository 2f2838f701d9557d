import { Episode, EpisodeList, type EpisodeSummary, LIMITS } from "@onetake/contracts";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { request } from "../../api.ts";
import { moment } from "../../format.ts";
import { useChange, useLive } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Loading, Page } from "../../parts/basics.tsx";
import { openDialog } from "../../parts/dialog.tsx";
import { Input } from "../../parts/fields.tsx";
import { FormDialog } from "../../parts/forms.tsx";
import { List, Row } from "../../parts/lists.tsx";
import { Alert } from "../../parts/messages.tsx";
import { useKept } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { BookPage } from "./book/page.tsx";
import { moveFromBrowser, openEpisode, pathOf } from "./episodes.ts";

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
      <Loading of={list} />
      <List none={episodes && t.studio.none}>
        {episodes?.map((episode) => (
          <EpisodeRow key={episode.id} {...episode} />
        ))}
      </List>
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

function EpisodeRow({ id, title, opening, updatedAt }: EpisodeSummary): ReactNode {
  const name = title || opening || t.studio.untitled;
  const erase = (): Promise<Episode> => request("DELETE", pathOf(id), Episode);
  const ask = (): void =>
    openDialog(<FormDialog title={name} hint={t.studio.deleteHint} verb={t.studio.deleteEpisode} onSubmit={erase} />);
  const link = (
    <Link href={`/studio/${id}`}>
      <span className="clipped">{name}</span>
    </Link>
  );
  return (
    <Row title={link} note={moment(updatedAt)}>
      <button onClick={ask}>{t.actions.delete}</button>
    </Row>
  );
}
