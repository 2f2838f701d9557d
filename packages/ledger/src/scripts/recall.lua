-- Finds what a tenant's memory has of some calls. memory/entries.ts describes the entries.
--   ARGV     the letters of the readings to look at, those of the other states, the project's tag or "", and a JSON list
--            with each call's key, its subject, the variants that are equal to it, and the subject of the project's suspect readings
--   Replies  for each call, a list of entries: the newest of each state, and the project's own of every variant
local readyLetters, openLetters, project = ARGV[1], ARGV[2], ARGV[3]

-- An entry's letter, subject, mark of a project, variant and rank, which together name one reading.
local READING_CHARS = 25

-- Each reading of a line was a purchase, so there are few. This bounds the time that Redis spends if there are not.
local MOST_READINGS = 1000

local function last(key, prefix, count, below)
  return redis.call("ZRANGE", key, "(" .. (below or prefix .. "~"), "[" .. prefix, "BYLEX", "REV", "LIMIT", 0, count)
end

local replies = {}
for number, call in ipairs(cjson.decode(ARGV[4])) do
  local key, subject, variants, found = call[1], call[2], call[3], {}
  local function keep(entries)
    for _, entry in ipairs(entries) do found[#found + 1] = entry end
  end
  for _, variant in ipairs(variants) do
    for letter in readyLetters:gmatch(".") do
      keep(last(key, letter .. subject .. "0" .. variant, 1))
      keep(last(key, letter .. subject .. "1" .. variant, 1))
      if project ~= "" then keep(last(key, letter .. call[4] .. "1" .. variant, 1)) end
    end
    -- One of the two may be the call that asks.
    for letter in openLetters:gmatch(".") do keep(last(key, letter .. subject .. "0" .. variant, 2)) end
  end
  for letter in (project == "" and "" or readyLetters):gmatch(".") do
    local reading
    for _ = 1, MOST_READINGS do
      local entry = last(key, letter .. subject .. "1", 1, reading)[1]
      if not entry then break end
      reading = entry:sub(1, READING_CHARS)
      keep(last(key, reading .. project, 1))
    end
  end
  replies[number] = found
end
return replies
