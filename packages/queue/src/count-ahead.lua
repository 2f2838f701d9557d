-- Counts the steps that are ahead of each of these in its BullMQ queue.
--   ARGV     a JSON list of {the key that holds its BullMQ ID, the queue's prioritized set, the queue's waiting list}
--   Replies  for each, the count; 0 for one that is running or first; -1 for one that BullMQ does not have
local counts = {}
for at, keys in ipairs(cjson.decode(ARGV[1])) do
  local id = redis.call("GET", keys[1])
  local rank = id and redis.call("ZRANK", keys[2], id)
  counts[at] = rank and rank + redis.call("LLEN", keys[3]) or id and 0 or -1
end
return counts
