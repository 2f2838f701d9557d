import { describe, expect, it } from "vitest";
import { spokenText } from "../src/vendors/builtin/spoken-text.ts";

const reads = ([text, spoken]) => expect(spokenText(text, "en-us+f3")).toBe(spoken);

describe("money", () => {
  it.for([
    ["$12.50 at 8:00", "12 dollars and 50 cents at 8 o'clock"],
    ["$1", "1 dollar"],
    ["$0.99", "99 cents"],
    ["£3.01", "3 pounds and 1 penny"],
    ["€1,200.00", "1,200 euros"],
    ["$1.5M", "1.5 million dollars"],
    ["$2 billion", "2 billion dollars"],
    ["$5-$10", "5 to 10 dollars"],
    ["$50k-$60k", "50 thousand to 60 thousand dollars"],
    ["-$5", "minus 5 dollars"],
    ["20 EUR", "20 euros"],
    ["$9/month", "9 dollars per month"],
    ["＄１２．５０", "12 dollars and 50 cents"],
  ])("reads %s as %s", reads);
});

describe("times", () => {
  it.for([
    ["8:05pm", "8 oh 5 pm"],
    ["8:00 a.m.", "8 a.m."],
    ["14:00", "14 hundred"],
    ["00:00", "midnight"],
    ["9:00-17:30", "9 o'clock to 17 30"],
    ["9am-5pm", "9am to 5pm"],
    ["9-5:30", "9 to 5 30"],
  ])("reads %s as %s", reads);
});

describe("dates and years", () => {
  it.for([
    ["2026-03-04", "March 4th, 20 26"],
    ["03/04/2026", "March 4th, 20 26"],
    ["25/12/2005", "December 25th, 2005"],
    ["Mar. 1, 1905", "March 1st, 19 oh 5"],
    ["22 June 1984", "the 22nd of June 19 84"],
    ["May 3-5", "May 3rd to 5th"],
    ["in 1900", "in 19 hundred"],
    ["1914-1918", "19 14 to 19 18"],
    ["the 1990s", "the 19 90s"],
  ])("reads %s as %s", reads);
});

describe("signs, ranges and scores", () => {
  it.for([
    ["-5°C", "minus 5 degrees Celsius"],
    ["−5 to 1 °F", "minus 5 to 1 degree Fahrenheit"],
    ["3-5 days", "3 to 5 days"],
    ["10%–20%", "10% to 20%"],
    ["won 3-1", "won 3 to 1"],
    ["16:9", "16 to 9"],
    ["5-3=2", "5 minus 3=2"],
    ["2*3*4", "2 times 3 times 4"],
    ["#1", "number 1"],
    [".5", "point 5"],
  ])("reads %s as %s", reads);
});

describe("fractions", () => {
  it.for([
    ["1/2 cup", "1 half of a cup"],
    ["2/3", "2 thirds"],
    ["1½ cups", "1 and a half cups"],
    ["3/4 tsp", "3 quarters of a teaspoon"],
    ["4.5/5", "4.5 out of 5"],
    ["120/80", "120 over 80"],
    ["24/7", "24 7"],
  ])("reads %s as %s", reads);
});

describe("phone numbers, codes and versions", () => {
  it.for([
    ["138-0013-8000", "1 3 8, 0 0 1 3, 8 0 0 0"],
    ["+1 (555) 123-4567", "plus 1, 5 5 5, 1 2 3, 4 5 6 7"],
    ["555-0199", "5 5 5, 0 1 9 9"],
    ["Call 911.", "Call 9 1 1."],
    ["Your code is 4826.", "Your code is 4 8 2 6."],
    ["123-45-6789", "1 2 3, 4 5, 6 7 8 9"],
    ["v1.10.3", "v1 point 10 point 3"],
    ["10.0.0.1", "10 dot 0 dot 0 dot 1"],
  ])("reads %s as %s", reads);
});

describe("units", () => {
  it.for([
    ["1 kg", "1 kilogram"],
    ["3-5km", "3 to 5 kilometers"],
    ["60 km/h", "60 kilometers per hour"],
    ["a 5 km run", "a 5 kilometer run"],
    ["20 m²", "20 square meters"],
  ])("reads %s as %s", reads);
});

describe("what the words nearby decide", () => {
  it.for([
    ["a $5 bill", "a 5 dollar bill"],
    ["$20 - 5 left", "20 dollars, 5 left"],
    ["5m people", "5 million people"],
    ["No. 5 is", "number 5 is"],
    ["on 3/4", "on March 4th"],
    ["8.30am", "8 30 am"],
    ["1960s-1970s", "19 60s to 19 70s"],
    ["12:00 noon", "12 noon"],
    ["It was 1984.", "It was 19 84."],
    ["–5°C", "minus 5 degrees Celsius"],
  ])("reads %s as %s", reads);
});

describe("ordinary text", () => {
  it.for([
    ["C# and snake_case_name", "C# and snake_case_name"],
    ["3.14 and 50%", "3.14 and 50%"],
    ["a*b*c", "a*b*c"],
    ["a-1.2-3@example.com", "a-1.2-3@example.com"],
    ["https://example.com/2026-03-04/1/2", "https://example.com/2026-03-04/1/2"],
    ["COVID-19, B-52, 5G and 0x10", "COVID-19, B-52, 5G and 0x10"],
    ["a 5-year-old in the 90s", "a 5-year-old in the 90s"],
    ["1234 people and/or 1,000,000 more", "1234 people and/or 1,000,000 more"],
    ["5 W Main Street", "5 W Main Street"],
  ])("reads %s as %s", reads);
});

it("puts the day first for a British voice", () => {
  expect(spokenText("03/04/2026", "en-gb-x-rp")).toBe("April 3rd, 20 26");
});

it("leaves the numbers of other languages alone", () => {
  expect(spokenText("**$12.50** um 8:00", "de")).toBe("$12.50 um 8:00");
});
