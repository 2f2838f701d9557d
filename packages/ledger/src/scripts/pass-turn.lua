-- Notes that workers have taken a lane's turns up to this one.
--   KEYS[1]  the lane's turns
--   ARGV     the turn, the turn at which the numbers begin again
--   Replies  1 if they have begun again, else 0
local turn = tonumber(ARGV[1])
local last = tonumber(redis.call("ZRANGE", KEYS[1], -1, -1, "WITHSCORES")[2]) or 0
-- Late news, from before the numbers began again.
if turn > last then return 0 end
if turn >= tonumber(ARGV[2]) then return redis.call("DEL", KEYS[1]) end

redis.call("ZADD", KEYS[1], "GT", turn, "")
return 0
