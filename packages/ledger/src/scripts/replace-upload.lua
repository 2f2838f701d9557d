-- Replaces an uploaded file's record, to note a use or the start of its expiry. An expiring file has a `usedAt` of 0.
--   KEYS[1]  the tenant's uploads
--   ARGV     the file's ID, its name in storage, the `usedAt` that it must have or else "", and the new record
--   Replies  1, or 0 if the file is another by now, or its `usedAt` forbids it
local known = redis.call("HGET", KEYS[1], ARGV[1])
local record = known and cjson.decode(known)
if not record or record.name ~= ARGV[2] then return 0 end
if ARGV[3] == "" and record.usedAt == 0 then return 0 end
if ARGV[3] ~= "" and record.usedAt ~= tonumber(ARGV[3]) then return 0 end
redis.call("HSET", KEYS[1], ARGV[1], ARGV[4])
return 1
