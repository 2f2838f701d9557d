import type { ProviderList } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request, useChange, useLive } from "../api.ts";
import { Alert, Card, Loaded, Page } from "../parts/basics.tsx";
import { ProcessesCard } from "../parts/processes.tsx";
import { MissingProviderRow, ProviderRow } from "../parts/provider-row.tsx";
import { t } from "../words/index.ts";

export function ProvidersPage(): ReactNode {
  const { error, run } = useChange();
  const toggle = (label: string, path: string, enabled: boolean): ReactNode => (
    <button
      role="switch"
      aria-label={label}
      aria-checked={enabled}
      onClick={() => run(() => request("PUT", path, { enabled: !enabled }))}
    />
  );
  return (
    <Page title={t.pages.providers} hint={t.switchHint}>
      <Alert error={error} />
      <Loaded from={useLive<ProviderList>("admin/providers")}>
        {({ providers, missing, kinds }) => (
          <>
            <ul className="card">
              {missing.map((each) => (
                <MissingProviderRow key={each.name} {...each} />
              ))}
              {providers.map((provider) => (
                <ProviderRow key={provider.name} provider={provider}>
                  {toggle(provider.name, `admin/providers/${encodeURIComponent(provider.name)}`, provider.enabled)}
                </ProviderRow>
              ))}
            </ul>
            <Card title={t.jobKinds}>
              <ul>
                {kinds.map(({ kind, enabled }) => (
                  <li key={kind} className="row">
                    <span className="grow">{t.kinds[kind]}</span>
                    {toggle(t.kinds[kind], `admin/kinds/${kind}`, enabled)}
                  </li>
                ))}
              </ul>
            </Card>
          </>
        )}
      </Loaded>
      <ProcessesCard />
    </Page>
  );
}
