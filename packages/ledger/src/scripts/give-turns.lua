-- Gives a tenant its next turns in a lane: after those it has, and after the last that a worker took.
--   KEYS[1]  the lane's turns
--   ARGV     the tenant, how many
--   Replies  the first of them
local scores = redis.call("ZMSCORE", KEYS[1], "", ARGV[1])
local last = math.max(tonumber(scores[1]) or 0, tonumber(scores[2]) or 0)
redis.call("ZADD", KEYS[1], last + ARGV[2], ARGV[1])
return last + 1
