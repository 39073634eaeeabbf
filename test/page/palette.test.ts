import * as culori from "culori";
import { expect, test } from "vitest";
import { themeRules } from "../../src/shared/page/theme.ts";
import { viewWith } from "./view.ts";

const SIGHTS = {
  "full colour": (color) => color,
  protanopia: culori.filterDeficiencyProt(1),
  deuteranopia: culori.filterDeficiencyDeuter(1),
  tritanopia: culori.filterDeficiencyTrit(1),
};
/** In CIEDE2000, where about 2 can just be noticed. */
const APART = 10;

const pairs = [...themeRules(viewWith([])).matchAll(/--(?:series-\d|other): light-dark\((#\w+), (#\w+)\)/g)];

test.each(Object.keys(SIGHTS))("any two series, and Other, stay apart with %s", (sight) => {
  expect(pairs).toHaveLength(11);
  const seen = (hex) => culori.clampRgb(SIGHTS[sight](culori.rgb(hex)));
  for (const colors of [pairs.map(([, light]) => light), pairs.map(([, , dark]) => dark)]) {
    const close = colors.flatMap((a, place) =>
      colors
        .slice(place + 1)
        .flatMap((b) => (culori.differenceCiede2000()(seen(a), seen(b)) < APART ? `${a} ${b}` : [])),
    );
    expect(close).toEqual([]);
  }
});
