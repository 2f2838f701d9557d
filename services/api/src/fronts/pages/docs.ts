import { createRequire } from "node:module";
import { dirname } from "node:path";
import express, { Router } from "express";
import startScript from "./start-docs.js?raw";

const SWAGGER_UI = dirname(createRequire(import.meta.url).resolve("swagger-ui-dist/package.json"));

/** Swagger UI, served from the installed package. */
export function docsPages(basePath: string): Router {
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Onetake API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${basePath}/docs/swagger-ui.css">
<div id="docs"></div>
<script src="${basePath}/docs/swagger-ui-bundle.js"></script>
<script src="${basePath}/docs/start.js"></script>
</html>`;
  return Router()
    .get("/", (_request, response) => void response.type("html").send(page))
    .get("/start.js", (_request, response) => void response.type("js").send(startScript))
    .use(express.static(SWAGGER_UI, { index: false }));
}
