-- Writes a new job, with its reservation, unless its requestId is taken or a cap has no room.
--   KEYS[1]  the tenant's requests
--   ARGV     requestId, job ID, caps, then the commands that write the job
--   Replies  the ID of the job that holds the requestId (also when run twice), or the number of a broken cap
local refusal = redis.call("HGET", KEYS[1], ARGV[1]) or brokenCap(ARGV[3])
if refusal then return refusal end

redis.call("HSET", KEYS[1], ARGV[1], ARGV[2])
apply(4)
return ARGV[2]
