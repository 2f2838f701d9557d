import { anyOf } from "./rewrite.ts";

export interface Name {
  mandarin: string;
  one: string;
  many: string;
  /** A currency's hundredth, for one and for many. */
  change?: [string, string];
}

const name = (mandarin: string, one: string, many = `${one}s`): Name => ({ mandarin, one, many });
const withCents = (currency: Name): Name => ({ ...currency, change: ["cent", "cents"] });

/** Each row gives the ways to write one thing, parted by spaces. */
function table(rows: [written: string, name: Name][]): Map<string, Name> {
  return new Map(rows.flatMap(([written, name]) => written.split(" ").map((form) => [form, name] as const)));
}

export const CURRENCIES = table([
  ["$", withCents(name("美元", "dollar"))],
  ["US$ USD", withCents(name("美元", "US dollar"))],
  ["HK$ HKD", withCents(name("港元", "Hong Kong dollar"))],
  ["NT$ TWD", withCents(name("新台币", "Taiwan dollar"))],
  ["A$ AU$ AUD", withCents(name("澳元", "Australian dollar"))],
  ["C$ CA$ CAD", withCents(name("加元", "Canadian dollar"))],
  ["S$ SGD", withCents(name("新加坡元", "Singapore dollar"))],
  ["€ EUR", withCents(name("欧元", "euro"))],
  ["£ GBP", { ...name("英镑", "pound"), change: ["penny", "pence"] }],
  ["¥", name("元", "yen", "yen")],
  ["CN¥ CNY RMB", name("元", "yuan", "yuan")],
  ["JP¥ JPY", name("日元", "yen", "yen")],
  ["₩ KRW", name("韩元", "won", "won")],
  ["₹ INR", name("卢比", "rupee")],
  ["₽ RUB", name("卢布", "ruble")],
  ["CHF", name("瑞士法郎", "Swiss franc")],
  ["¢", name("美分", "cent")],
]);

/** Symbols that are more often something else, such as the G of 5G and the word "in", are left out. */
export const UNITS = table([
  ["°C", name("摄氏度", "degree Celsius", "degrees Celsius")],
  ["°F", name("华氏度", "degree Fahrenheit", "degrees Fahrenheit")],
  ["°", name("度", "degree")],
  ["km KM", name("公里", "kilometer")],
  ["m", name("米", "meter")],
  ["cm", name("厘米", "centimeter")],
  ["mm", name("毫米", "millimeter")],
  ["μm µm", name("微米", "micrometer")],
  ["nm", name("纳米", "nanometer")],
  ["mi", name("英里", "mile")],
  ["ft", name("英尺", "foot", "feet")],
  ["km²", name("平方公里", "square kilometer")],
  ["m²", name("平方米", "square meter")],
  ["cm²", name("平方厘米", "square centimeter")],
  ["ft²", name("平方英尺", "square foot", "square feet")],
  ["m³", name("立方米", "cubic meter")],
  ["cm³", name("立方厘米", "cubic centimeter")],
  ["kg KG", name("千克", "kilogram")],
  ["g", name("克", "gram")],
  ["mg", name("毫克", "milligram")],
  ["lb lbs", name("磅", "pound")],
  ["oz", name("盎司", "ounce")],
  ["L", name("升", "liter")],
  ["ml mL", name("毫升", "milliliter")],
  ["tsp", name("茶匙", "teaspoon")],
  ["tbsp", name("汤匙", "tablespoon")],
  ["h hr hrs", name("小时", "hour")],
  ["min mins", name("分钟", "minute")],
  ["s sec secs", name("秒", "second")],
  ["ms", name("毫秒", "millisecond")],
  ["mph", name("英里每小时", "mile per hour", "miles per hour")],
  ["kph", name("公里每小时", "kilometer per hour", "kilometers per hour")],
  ["Hz", name("赫兹", "hertz", "hertz")],
  ["kHz", name("千赫", "kilohertz", "kilohertz")],
  ["MHz", name("兆赫", "megahertz", "megahertz")],
  ["GHz", name("吉赫", "gigahertz", "gigahertz")],
  ["V", name("伏", "volt")],
  ["W", name("瓦", "watt")],
  ["kW", name("千瓦", "kilowatt")],
  ["kWh", name("千瓦时", "kilowatt hour")],
  ["mAh", name("毫安时", "milliamp hour")],
  ["kcal", name("千卡", "kilocalorie")],
  ["dB", name("分贝", "decibel")],
  // Mandarin speakers say the letters of these.
  ["KB kB", name("KB", "kilobyte")],
  ["MB", name("MB", "megabyte")],
  ["GB", name("GB", "gigabyte")],
  ["TB", name("TB", "terabyte")],
  ["Mbps", name("兆比特每秒", "megabit per second", "megabits per second")],
]);

export const CURRENCY = anyOf([...CURRENCIES.keys()]);
export const UNIT = `${anyOf([...UNITS.keys()])}(?![A-Za-z0-9²³])`;
