select * from (values ('web', 'online'), ('app', 'online'), ('phone', 'voice'), ('post', 'paper')) as t(channel, medium)
