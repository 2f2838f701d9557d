import { expect, it } from "vitest";
import { spellNumbers } from "../src/builtin/mandarin-numbers.ts";

it.for([
  ["105元", "一百零五元"],
  ["12.50", "十二点五零"],
  ["涨了3.5%", "涨了百分之三点五"],
  ["2026年12月", "二零二六年十二月"],
  ["30年", "三十年"],
  ["1,200人", "一千二百人"],
  ["电话13800138000", "电话一三八零零一三八零零零"],
  ["007号，第１０集", "零零七号，第十集"],
])("reads %s as %s", ([text, spoken]) => {
  expect(spellNumbers(text)).toBe(spoken);
});
