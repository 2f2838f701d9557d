-- Takes a job off the list of those to pack, and packs it, unless it has changed since it was read.
--   KEYS[1]  the job
--   ARGV     its ID, the key of that list, the version that was read; to pack it, also the new version, the packed
--            form, and the key of its history
if (redis.call("HGET", KEYS[1], "version") or "") ~= ARGV[3] then return end
redis.call("ZREM", ARGV[2], ARGV[1])
if not ARGV[4] then return end

redis.call("DEL", KEYS[1], ARGV[6])
redis.call("HSET", KEYS[1], "version", ARGV[4], "packed", ARGV[5])
