-- Notes that workers have taken a lane's turns up to this one.
--   KEYS[1]  the lane's turns
--   ARGV     the turn, the turn at which the numbers begin again
local turn = tonumber(ARGV[1])
local last = tonumber(redis.call("ZRANGE", KEYS[1], -1, -1, "WITHSCORES")[2]) or 0
-- Late news, from before the numbers began again.
if turn > last then return end

if turn >= tonumber(ARGV[2]) then redis.call("DEL", KEYS[1]) else redis.call("ZADD", KEYS[1], "GT", turn, "") end
