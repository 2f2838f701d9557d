-- Asks whether a provider's pace and rate limit let a call go now, and takes its place if so.
--   KEYS[1]  the lane
--   ARGV     now, the spacing between calls, how far ahead a place may be taken (all in ms)
--   Replies  {"wait", ms} to ask again then; {"go", ms} to send after that long
local now, spacing, horizon = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local lane = redis.call("HMGET", KEYS[1], "throttledUntil", "nextPlace")
local place = math.max(tonumber(lane[2]) or 0, now)
-- No place is taken further ahead than this, so the clock has been set back. The slack is for clocks that differ.
if place > now + spacing + 5 * horizon then place = now end

local opensAt = math.max(tonumber(lane[1]) or 0, place - horizon)
if opensAt > now then return { "wait", math.ceil(opensAt - now) } end

if spacing > 0 then redis.call("HSET", KEYS[1], "nextPlace", string.format("%.2f", place + spacing)) end
return { "go", math.ceil(place - now) }
