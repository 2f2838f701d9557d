-- Writes drafts and their index entries, unless one of them, or a job whose files they take, has changed since it was read.
--   KEYS[1]  the hash of drafts
--   ARGV     a list of { id, old, new, leaves, enters, score }, where "" is no draft, and a list of { key, version } of jobs
--   Replies  whether it wrote
local changes = cjson.decode(ARGV[1])
for _, job in ipairs(cjson.decode(ARGV[2])) do
  if redis.call("HGET", job.key, "version") ~= job.version then return 0 end
end
for _, change in ipairs(changes) do
  if (redis.call("HGET", KEYS[1], change.id) or "") ~= change.old then return 0 end
end
for _, change in ipairs(changes) do
  redis.call("HSET", KEYS[1], change.id, change.new)
  for _, index in ipairs(change.leaves) do redis.call("ZREM", index, change.id) end
  for _, index in ipairs(change.enters) do redis.call("ZADD", index, change.score, change.id) end
end
return 1
