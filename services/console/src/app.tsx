import { type ReactNode, useEffect } from "react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { DraftsPage } from "./pages/drafts.tsx";
import { JobPage } from "./pages/job/page.tsx";
import { JobsPage } from "./pages/jobs.tsx";
import { KeysPage } from "./pages/keys/page.tsx";
import { useNeeds } from "./pages/needs-you/needs.ts";
import { NeedsYouPage } from "./pages/needs-you/page.tsx";
import { ProvidersPage } from "./pages/providers.tsx";
import { EpisodePage } from "./pages/studio/episode-page.tsx";
import { StudioPage } from "./pages/studio/page.tsx";
import { TryItPage } from "./pages/try-it.tsx";
import { UsagePage } from "./pages/usage/page.tsx";
import { DialogHost } from "./parts/dialog.tsx";
import { otherLanguage, switchLanguage, t } from "./words/index.ts";

const PAGES = [
  { path: "/", name: t.pages.needsYou, component: NeedsYouPage },
  { path: "/jobs", name: t.pages.jobs, component: JobsPage },
  { path: "/drafts", name: t.pages.drafts, component: DraftsPage },
  { path: "/usage", name: t.pages.usage, component: UsagePage },
  { path: "/keys", name: t.pages.keys, component: KeysPage },
  { path: "/providers", name: t.pages.providers, component: ProvidersPage },
  { path: "/studio", name: t.pages.studio, component: StudioPage },
  { path: "/try", name: t.pages.tryIt, component: TryItPage },
];

export function App(): ReactNode {
  const [location] = useLocation();
  const section = `/${location.split("/")[1]}`;
  const { total: count } = useNeeds();
  useEffect(() => void scrollTo(0, 0), [location]);
  return (
    <div className="shell">
      <header>
        <Link href="/" className="brand">
          Onetake
        </Link>
        <nav>
          {PAGES.map(({ path, name }) => (
            <Link key={path} href={path} aria-current={path === section ? "page" : undefined}>
              {name} {path === "/" && count > 0 && <span className="count">{count}</span>}
            </Link>
          ))}
          <a href="queues/">
            {t.pages.queues} <span aria-hidden>↗</span>
          </a>
        </nav>
        <form method="post" action="sign-out">
          <button type="button" className="quiet" lang={otherLanguage.tag} onClick={switchLanguage}>
            {otherLanguage.name}
          </button>
          <button className="quiet">{t.signOut}</button>
        </form>
      </header>
      <main>
        <Switch>
          {PAGES.map(({ path, component }) => (
            <Route key={path} path={path} component={component} />
          ))}
          <Route path="/jobs/:id">{({ id }) => <JobPage key={id} id={id} />}</Route>
          <Route path="/studio/:id">{({ id }) => <EpisodePage key={id} id={id} />}</Route>
          <Redirect to="/" replace />
        </Switch>
        <DialogHost key={location} />
      </main>
    </div>
  );
}
