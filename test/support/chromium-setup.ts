import { chromiumPath } from "./chromium.ts";

/** Installs Chromium before any test asks for it, since two that did so at once would fight over apt's lock. */
export default function setup(): void {
  chromiumPath();
}
