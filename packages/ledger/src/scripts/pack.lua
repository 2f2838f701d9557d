-- Replaces a job's fields and history with their packed form, unless the job has changed since it was read.
--   KEYS[1]  the job
--   ARGV     the version that was read, the new version, the packed form, the key of the history
if redis.call("HGET", KEYS[1], "version") ~= ARGV[1] then return 0 end
redis.call("DEL", KEYS[1], ARGV[4])
redis.call("HSET", KEYS[1], "version", ARGV[2], "packed", ARGV[3])
return 1
