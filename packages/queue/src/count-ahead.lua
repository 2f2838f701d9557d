-- Counts the steps that are ahead of each of these in its BullMQ queue.
--   ARGV     a JSON list of {the prefix of the queue's keys, the step's ID}
--   Replies  for each, the count; 0 for one that is running or first; -1 for one that BullMQ does not have
local counts, waiting = {}, {}
for at, place in ipairs(cjson.decode(ARGV[1])) do
  local queue = place[1]
  waiting[queue] = waiting[queue] or redis.call("LLEN", queue .. "wait")
  local id = redis.call("GET", queue .. "de:" .. place[2])
  local rank = id and redis.call("ZRANK", queue .. "prioritized", id)
  counts[at] = rank and rank + waiting[queue] or id and 0 or -1
end
return counts
