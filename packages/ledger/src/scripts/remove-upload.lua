-- Forgets an uploaded file, unless it has been deleted and uploaded anew since it was read.
--   KEYS[1]  the tenant's uploads
--   ARGV     the file's ID, its name in storage, and the negative of the bytes that it counts as
local known = redis.call("HGET", KEYS[1], ARGV[1])
if not known or cjson.decode(known).name ~= ARGV[2] then return nil end
redis.call("HDEL", KEYS[1], ARGV[1])
redis.call("HINCRBY", KEYS[1], "bytes", ARGV[3])
