// How many commits are there since some time, and between which days?
// $since: in seconds since 1970
MATCH (c:Commit)
WHERE c.time >= to_timestamp($since)
RETURN count(*) AS commits, left(CAST(min(c.time) AS STRING), 10) AS first,
       left(CAST(max(c.time) AS STRING), 10) AS last
