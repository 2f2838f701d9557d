-- Raises the stored format's version, and never lowers it.
--   KEYS[1]  the version
--   ARGV     this release's version, the key of the list of all jobs, the key that marks those not in the memory,
--            and the key of the parked calls
--   Replies  the version that is stored then
-- Our scripts use keys that they do not declare. A cluster's proxy refuses that, and should do so now and not in a job.
local hasJobs = redis.call("EXISTS", ARGV[2]) == 1
local stored, ours = tonumber(redis.call("GET", KEYS[1])) or 0, tonumber(ARGV[1])
if stored < ours then redis.call("SET", KEYS[1], ours) end
if stored < 3 and hasJobs then redis.call("SET", ARGV[3], "~") end
-- Format 2 parked the work of publishing jobs as calls. The audit gives those jobs their own steps.
if stored < 3 then redis.call("ZREMRANGEBYLEX", ARGV[4], "[post ", "(post!") end
return math.max(stored, ours)
