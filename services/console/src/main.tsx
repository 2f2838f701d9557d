import "./zod-settings.ts";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { App } from "./app.tsx";
import { playOneAtATime } from "./players.ts";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/parts.css";
import { language } from "./words/index.ts";

playOneAtATime(document);
document.documentElement.lang = language;
createRoot(document.body.appendChild(document.createElement("div"))).render(
  <Router hook={useHashLocation}>
    <App />
  </Router>,
);
