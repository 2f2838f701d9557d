-- Makes a lane wait, and never shortens a wait. A probe that was told to wait gives up its turn.
--   KEYS[1]  the lane
--   ARGV     until when, "probe" or "go"
local lane = redis.call("HMGET", KEYS[1], "throttledUntil", "probeAt")
if tonumber(ARGV[1]) > (tonumber(lane[1]) or 0) then redis.call("HSET", KEYS[1], "throttledUntil", ARGV[1]) end
if lane[2] and ARGV[2] == "probe" then redis.call("HSET", KEYS[1], "probeAt", ARGV[1]) end
