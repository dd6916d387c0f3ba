SELECT * FROM evaluations WHERE run = $run
