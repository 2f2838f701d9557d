import { type CardTheme, type JobRequestInput, type ModelList, Quote, Receipt, UploadedFile } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { newRequestId, request } from "../api.ts";
import { described, money } from "../format.ts";
import { useChange, useModels } from "../live.ts";
import { Loaded, Page } from "../parts/basics.tsx";
import { Input, Select, TextArea } from "../parts/fields.tsx";
import { FormAlert } from "../parts/form-alert.tsx";
import { FormDialog, textIn } from "../parts/forms.tsx";
import { t } from "../words/index.ts";

/** The last job that was confirmed with no answer. It outlasts a reload of the page. */
const UNANSWERED = "onetake.unanswered";

/** The same wish gets the same requestId until its answer has come, so a new quote finds the job that it made. */
function withUnansweredId(job: JobRequestInput): JobRequestInput {
  const last = JSON.parse(sessionStorage.getItem(UNANSWERED) ?? "null") as JobRequestInput | null;
  return last && JSON.stringify({ ...job, requestId: last.requestId }) === JSON.stringify(last) ? last : job;
}

async function jobIn(form: FormData): Promise<JobRequestInput> {
  const requestId = newRequestId("try");
  const pictures = form.getAll("references").filter((each) => each instanceof File && each.name);
  const files = await Promise.all(pictures.map((picture) => request("POST", "files", UploadedFile, picture as File)));
  const [prompt, model] = [textIn(form, "prompt"), textIn(form, "model")];
  if (form.has("text")) {
    const background = files[0] ? { file: files[0].id } : prompt.trim() ? { prompt, model } : undefined;
    const [theme, footer] = [form.get("theme") as CardTheme, textIn(form, "footer") || undefined];
    return { kind: "cards", requestId, text: textIn(form, "text"), theme, footer, background };
  }
  return {
    kind: "image",
    references: files.map(({ id }) => id),
    requestId,
    prompt,
    model,
    title: textIn(form, "title") || undefined,
  };
}

export function TryItPage(): ReactNode {
  const [, navigate] = useLocation();
  const [offer, setOffer] = useState<{ job: JobRequestInput; quote: Quote }>();
  const { busy, error, run } = useChange();
  const [kind, setKind] = useState("image");

  async function quote(job: JobRequestInput): Promise<void> {
    setOffer({ job, quote: await request("POST", "admin/jobs", Quote, job) });
  }

  /** The quoted requestId is kept, so confirming again after a lost reply cannot buy twice. */
  async function confirm(job: JobRequestInput): Promise<void> {
    sessionStorage.setItem(UNANSWERED, JSON.stringify(job));
    const { id } = await request("POST", "admin/jobs", Receipt, { ...job, confirmExecution: job.requestId });
    sessionStorage.removeItem(UNANSWERED);
    navigate(`/jobs/${id}`);
  }

  return (
    <Page title={t.pages.tryIt} hint={t.tryHint}>
      <Loaded from={useModels()}>
        {(models) => (
          <form
            className="card stack padded"
            onSubmit={(event) => {
              event.preventDefault();
              const form = new FormData(event.currentTarget);
              run(async () => quote(withUnansweredId(await jobIn(form))));
            }}
          >
            <Select
              label={t.kind}
              names={{ image: t.kinds.image, cards: t.kinds.cards }}
              value={kind}
              onValue={setKind}
            />
            {kind === "cards" && <CardFields />}
            <PictureFields {...models} isBackground={kind === "cards"} />
            <FormAlert error={error} />
            <div className="buttons end">
              <button className="primary" disabled={busy}>
                {t.getQuote}
              </button>
            </div>
          </form>
        )}
      </Loaded>
      {offer && (
        <FormDialog
          title={offer.quote.pages ? t.cardCount(offer.quote.pages) : t.cover}
          verb={t.make}
          onSubmit={() => confirm(offer.job)}
          onClose={() => setOffer(undefined)}
        >
          <p className="figure">
            {t.costOfAction} <strong>{money(offer.quote.cost.estimated, offer.quote.cost.currency)}</strong>
          </p>
        </FormDialog>
      )}
    </Page>
  );
}

function CardFields(): ReactNode {
  return (
    <>
      <TextArea label={t.article} name="text" rows={10} required />
      <div className="pair">
        <Select label={t.theme} names={t.themes} name="theme" />
        <Input label={t.footer} name="footer" />
      </div>
    </>
  );
}

function PictureFields({ imageModels, isBackground }: ModelList & { isBackground: boolean }): ReactNode {
  return (
    <>
      <Select
        label={t.model}
        names={described(imageModels)}
        name="model"
        required={!isBackground}
        defaultValue={imageModels.find((model) => model.default)?.id}
      />
      <TextArea
        label={isBackground ? t.backgroundPrompt : t.prompt}
        name="prompt"
        rows={isBackground ? 2 : 5}
        required={!isBackground}
      />
      <Input
        label={isBackground ? t.backgroundFile : t.references}
        name="references"
        type="file"
        accept="image/png,image/jpeg,image/webp"
        multiple={!isBackground}
      />
      {!isBackground && <Input label={t.title} name="title" />}
    </>
  );
}
