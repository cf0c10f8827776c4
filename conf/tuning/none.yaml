# Every setting stays as it is given.
name: none
