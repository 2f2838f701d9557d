-- Replaces a lane's breaker, unless someone else has changed it since it was read.
--   KEYS[1]  the lane
--   ARGV     the breaker that was read, and the new one
--   Replies  1 if it is now the new one (also when run twice), else 0
local stored = redis.call("HGET", KEYS[1], "breaker") or ""
if stored ~= ARGV[1] then return stored == ARGV[2] and 1 or 0 end
redis.call("HSET", KEYS[1], "breaker", ARGV[2])
return 1
