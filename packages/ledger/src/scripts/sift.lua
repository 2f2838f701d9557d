-- Goes down an index, and leaves out the jobs whose signatures show that they lack a word. See `jobs/signatures.ts`.
--   KEYS[1]  the index
--   ARGV     the key of the signatures, the two ends of the stretch, the bytes before the ID in a member, the most jobs
--            to look at, the most to give, and the words: each with its `bits`, and as `inId` if an ID may hold it
--   Replies  the last ID that it looked at, or "" at the end of the stretch, and the IDs that may have all the words
local prefixBytes, most, limit, words = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6]), cjson.decode(ARGV[7])
local byte, find, lower, band, lshift = string.byte, string.find, string.lower, bit.band, bit.lshift

local function hasBits(signature, bits)
  local size = #signature * 7
  for at = 1, #bits do
    local place = bits[at] % size
    local shift = place % 7
    if band(byte(signature, (place - shift) / 7 + 1), lshift(1, shift)) == 0 then return false end
  end
  return true
end

local function mayHaveWords(id, signature)
  for at = 1, #words do
    local word = words[at]
    if not (hasBits(signature, word.bits) or word.inId and find(lower(id), word.inId, 1, true)) then return false end
  end
  return true
end

-- Jobs are fetched a few at a time, since a common word reaches the limit at once.
local STEP = 100
local below, last, kept = ARGV[2], "", {}
for _ = 1, most / STEP do
  local ids = redis.call("ZREVRANGEBYLEX", KEYS[1], below, ARGV[3], "LIMIT", 0, STEP)
  if #ids == 0 then return { "", kept } end
  below = "(" .. ids[#ids]
  if prefixBytes > 0 then
    for at = 1, #ids do ids[at] = string.sub(ids[at], prefixBytes + 1) end
  end
  local signatures = redis.call("HMGET", ARGV[1], unpack(ids))
  for at = 1, #ids do
    last = ids[at]
    if not signatures[at] or mayHaveWords(last, signatures[at]) then kept[#kept + 1] = last end
    if #kept == limit then return { last, kept } end
  end
end
return { last, kept }
