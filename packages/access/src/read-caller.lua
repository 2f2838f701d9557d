-- Reads all that a request needs to know about its key, in one round trip.
--   KEYS[1]  the key
--   ARGV     the key of the tenants' budgets, and that of the switches
--   Replies  {its fields and values, its tenant's budget, what is switched off}, or nothing for an unknown key
local tenant = redis.call("HGET", KEYS[1], "tenant")
if not tenant then return nil end
return { redis.call("HGETALL", KEYS[1]), redis.call("HGET", ARGV[1], cjson.decode(tenant)), redis.call("SMEMBERS", ARGV[2]) }
