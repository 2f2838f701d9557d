-- Writes drafts and their index entries, unless one of them has changed since it was read. Gives whether it wrote.
-- KEYS[1] is the hash of drafts. ARGV[1] is a list of { id, old, new, leaves, enters }, where "" is no draft.
local changes = cjson.decode(ARGV[1])
for _, change in ipairs(changes) do
  if (redis.call("HGET", KEYS[1], change.id) or "") ~= change.old then return 0 end
end
for _, change in ipairs(changes) do
  redis.call("HSET", KEYS[1], change.id, change.new)
  for _, index in ipairs(change.leaves) do redis.call("ZREM", index, change.id) end
  for _, index in ipairs(change.enters) do redis.call("ZADD", index, change.score, change.id) end
end
return 1
