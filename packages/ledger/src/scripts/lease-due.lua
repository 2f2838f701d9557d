-- Takes the jobs that are due for a look, and puts off their next one, so that sweepers share the work.
--   KEYS[1]  job IDs, by when each is due
--   ARGV     now, the time of the next look, the most to take
--   Replies  job IDs
local ids = redis.call("ZRANGE", KEYS[1], "-inf", ARGV[1], "BYSCORE", "LIMIT", 0, ARGV[3])
for _, id in ipairs(ids) do redis.call("ZADD", KEYS[1], ARGV[2], id) end
return ids
