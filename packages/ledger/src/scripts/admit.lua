-- Writes a new job unless its requestId is taken.
--   KEYS[1]  the tenant's requests
--   ARGV     requestId, job ID, then the commands that write the job
--   Replies  the ID of the job that holds the requestId. Run twice, it gives the same answer.
local holder = redis.call("HGET", KEYS[1], ARGV[1])
if holder then return holder end

redis.call("HSET", KEYS[1], ARGV[1], ARGV[2])
apply(3)
return ARGV[2]
