-- Records an uploaded file, unless the tenant has it already or has no room for it.
--   KEYS[1]  the tenant's uploads
--   ARGV     the file's ID, its record, the bytes that it counts as, and the tenant's quota
--   Replies  the record that the ID now has, or nil if there is no room
local known = redis.call("HGET", KEYS[1], ARGV[1])
if known then return known end
if tonumber(redis.call("HGET", KEYS[1], "bytes") or 0) + tonumber(ARGV[3]) > tonumber(ARGV[4]) then return nil end
redis.call("HSET", KEYS[1], ARGV[1], ARGV[2])
redis.call("HINCRBY", KEYS[1], "bytes", ARGV[3])
return ARGV[2]
