-- Reads all that a request needs to know about its key, in one round trip.
--   KEYS[1]  the key
--   ARGV     the key of the switches, and then that of each of the tenants' settings
--   Replies  {its fields and values, its tenant's settings, what is switched off}, or nothing for an unknown key
local tenant = redis.call("HGET", KEYS[1], "tenant")
if not tenant then return nil end
local settings = {}
for at = 2, #ARGV do settings[at - 1] = redis.call("HGET", ARGV[at], cjson.decode(tenant)) end
return { redis.call("HGETALL", KEYS[1]), settings, redis.call("SMEMBERS", ARGV[1]) }
