-- Keeps the arguments of an agent's quote for a while, and drops its key's oldest quote if it has too many.
--   KEYS[1]  the list of the key's quotes
--   ARGV     the key of the quote's ID, the key of its content, the arguments, for how long, and how many are kept
local idKey, contentKey, keptMs = ARGV[1], ARGV[2], ARGV[4]
-- Quotes of one content may still differ, as in whether they reuse, so each has a field of its own.
local place = contentKey .. " " .. idKey
redis.call("SET", idKey, place, "PX", keptMs)
redis.call("HSET", contentKey, idKey, ARGV[3])
redis.call("PEXPIRE", contentKey, keptMs)
redis.call("LREM", KEYS[1], 0, place)
if redis.call("LPUSH", KEYS[1], place) > tonumber(ARGV[5]) then
  local oldContentKey, oldIdKey = redis.call("RPOP", KEYS[1]):match("(%S+) (%S+)")
  redis.call("HDEL", oldContentKey, oldIdKey)
  if redis.call("GET", oldIdKey) == oldContentKey .. " " .. oldIdKey then redis.call("DEL", oldIdKey) end
end
redis.call("PEXPIRE", KEYS[1], keptMs)
