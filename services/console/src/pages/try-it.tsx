import { type CardTheme, type JobRequestInput, Quote } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-hash-location";
import { confirmJob, PICTURE_TYPES, randomHex, request, uploaded } from "../api.ts";
import { described, money } from "../format.ts";
import { useChange, useModels } from "../live.ts";
import { Loading, Page } from "../parts/basics.tsx";
import { openerForAnswer } from "../parts/dialog.tsx";
import { Input, Select, TextArea } from "../parts/fields.tsx";
import { FormAlert } from "../parts/form-alert.tsx";
import { fieldsOf, FormDialog, textIn } from "../parts/forms.tsx";
import { t } from "../words/index.ts";

/** The last job that was confirmed with no answer. It outlasts a reload of the page. */
const UNANSWERED = "onetake.unanswered";

/** The same wish gets the same requestId until its answer has come, so a new quote finds the job that it made. */
function withUnansweredId(job: JobRequestInput): JobRequestInput {
  const last = JSON.parse(sessionStorage.getItem(UNANSWERED) ?? "null") as JobRequestInput | null;
  return last && JSON.stringify({ ...job, requestId: last.requestId }) === JSON.stringify(last) ? last : job;
}

async function jobIn(form: FormData): Promise<JobRequestInput> {
  const requestId = `try-${randomHex(8)}`;
  const pictures = (form.getAll("references") as File[]).filter(({ name }) => name);
  const references = await Promise.all(pictures.map(uploaded));
  const [prompt, model] = [textIn(form, "prompt"), textIn(form, "model")];
  if (form.has("text")) {
    const background = references[0] ? { file: references[0] } : prompt.trim() ? { prompt, model } : undefined;
    const [theme, footer] = [form.get("theme") as CardTheme, textIn(form, "footer") || undefined];
    return { kind: "cards", requestId, text: textIn(form, "text"), theme, footer, background };
  }
  return { kind: "image", references, requestId, prompt, model, title: textIn(form, "title") || undefined };
}

async function confirm(job: JobRequestInput): Promise<void> {
  sessionStorage.setItem(UNANSWERED, JSON.stringify(job));
  const { id } = await confirmJob(job);
  sessionStorage.removeItem(UNANSWERED);
  navigate(`/jobs/${id}`);
}

async function offer(form: FormData): Promise<void> {
  const openQuote = openerForAnswer();
  const job = withUnansweredId(await jobIn(form));
  const { pages, cost } = await request("POST", "admin/jobs", Quote, job);
  openQuote(
    <FormDialog title={pages ? t.cardCount(pages) : t.studio.cover} verb={t.make} onSubmit={() => confirm(job)}>
      <p className="figure">
        {t.costOfAction} <strong>{money(cost.estimated, cost.currency)}</strong>
      </p>
    </FormDialog>,
  );
}

const KINDS = { image: t.kinds.image, cards: t.kinds.cards };

export function TryItPage(): ReactNode {
  const { busy, error, run } = useChange();
  const [kind, setKind] = useState("image");
  const models = useModels();
  const imageModels = models.data?.imageModels;
  const isCards = kind === "cards";
  const submit = (form: FormData): void => run(() => offer(form));
  return (
    <Page title={t.pages.tryIt} hint={t.tryHint}>
      <Loading of={models} />
      {imageModels && (
        <form className="card stack padded" onSubmit={(event) => submit(fieldsOf(event))}>
          <Select label={t.kind} names={KINDS} value={kind} onValue={setKind} />
          {isCards && <TextArea label={t.article} name="text" rows={10} required />}
          {isCards && (
            <div className="pair">
              <Select label={t.theme} names={t.themes} name="theme" />
              <Input label={t.footer} name="footer" />
            </div>
          )}
          <Select
            label={t.model}
            names={described(imageModels)}
            name="model"
            required={!isCards}
            defaultValue={imageModels.find((model) => model.default)?.id}
          />
          <TextArea
            label={isCards ? t.backgroundPrompt : t.prompt}
            name="prompt"
            rows={isCards ? 2 : 5}
            required={!isCards}
          />
          <Input
            label={isCards ? t.backgroundFile : t.references}
            name="references"
            type="file"
            accept={PICTURE_TYPES}
            multiple={!isCards}
          />
          {!isCards && <Input label={t.title} name="title" />}
          <FormAlert error={error} />
          <div className="buttons end">
            <button className="primary" disabled={busy}>
              {t.getQuote}
            </button>
          </div>
        </form>
      )}
    </Page>
  );
}
