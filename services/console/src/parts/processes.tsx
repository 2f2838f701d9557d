import { cataloguesDiffer, ProcessList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { request } from "../api.ts";
import { dotted } from "../format.ts";
import { useLive } from "../live.ts";
import { t } from "../words/index.ts";
import { Action } from "./action.tsx";
import { Card } from "./basics.tsx";
import { Row } from "./lists.tsx";

export function ProcessesCard(): ReactNode {
  const { processes = [], unanswered = 0 } = useLive("admin/processes", ProcessList).data ?? {};
  const [isDone, setIsDone] = useState(false);
  async function reload(): Promise<void> {
    setIsDone(false);
    await request("POST", "admin/catalogue/reload", ProcessList);
    setIsDone(true);
  }
  const button = <Action work={reload}>{t.reload}</Action>;
  return (
    <>
      {cataloguesDiffer(processes) && <p className="notice bad">{t.cataloguesDiffer}</p>}
      {unanswered > 0 && <p className="notice">{t.unanswered(unanswered)}</p>}
      <Card title={t.processes} hint={isDone ? t.reloaded : t.reloadHint} tools={button}>
        <ul>
          {processes.map(({ role, host, pid, catalogue }) => (
            <Row key={`${host} ${pid}`} title={t.roles[role]} note={dotted(host, pid)}>
              <code>{catalogue}</code>
            </Row>
          ))}
        </ul>
      </Card>
    </>
  );
}
