# From scratch every two years on an expanding window, and one step a week in between.
update: step
