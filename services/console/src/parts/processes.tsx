import { cataloguesDiffer, ProcessList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { request } from "../api.ts";
import { useLive } from "../live.ts";
import { t } from "../words/index.ts";
import { Action } from "./action.tsx";
import { Card } from "./basics.tsx";

export function ProcessesCard(): ReactNode {
  const { processes = [], unanswered = 0 } = useLive("admin/processes", ProcessList).data ?? {};
  const [isDone, setIsDone] = useState(false);
  async function reload(): Promise<void> {
    setIsDone(false);
    await request("POST", "admin/catalogue/reload", ProcessList);
    setIsDone(true);
  }
  return (
    <>
      {cataloguesDiffer(processes) && <p className="notice bad">{t.cataloguesDiffer}</p>}
      {unanswered > 0 && <p className="notice">{t.unanswered(unanswered)}</p>}
      <Card
        title={t.processes}
        hint={isDone ? t.reloaded : t.reloadHint}
        tools={<Action work={reload}>{t.reload}</Action>}
      >
        <ul>
          {processes.map(({ role, host, pid, catalogue }) => (
            <li key={`${host} ${pid}`} className="row">
              <span className="grow">
                {t.roles[role]} <span className="muted">{`${host} · ${pid}`}</span>
              </span>
              <code>{catalogue}</code>
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}
