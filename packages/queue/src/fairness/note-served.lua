-- Notes that workers have taken a lane's calls up to this priority.
--   KEYS[1]  the lane's priorities
--   ARGV     the priority, and the one at which the numbers begin again
local served = tonumber(ARGV[1])
local last = tonumber(redis.call("ZRANGE", KEYS[1], -1, -1, "WITHSCORES")[2]) or 0
-- This report is from before the numbers began again.
if served > last then return end

if served >= tonumber(ARGV[2]) then redis.call("DEL", KEYS[1]) else redis.call("ZADD", KEYS[1], "GT", served, "") end
