-- Makes a lane wait, and never shortens a wait.
--   KEYS[1]  the lane
--   ARGV     until when, now
local stored = tonumber(redis.call("HGET", KEYS[1], "throttledUntil")) or 0
if tonumber(ARGV[1]) > stored then redis.call("HSET", KEYS[1], "throttledUntil", ARGV[1], "throttledAt", ARGV[2]) end
