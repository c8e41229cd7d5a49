# ruff: noqa: SIM905
"""Lines written for training by a language model: page furniture, and prose that borrows its words."""

BOILERPLATE = """\
We use cookies to improve your experience.
We use cookies to give you the best experience on our website.
This website uses cookies to ensure that it works properly.
This site uses cookies. By continuing to browse, you agree to our use of cookies.
By using this site you accept our cookie policy and our terms of service.
Our website stores cookies on your device to remember your preferences.
We and our partners use cookies and similar technologies to measure traffic and personalise ads.
Necessary cookies are essential for the website to function and cannot be switched off.
These cookies do not store any personal information.
This cookie is set by the consent plugin and stores the user's consent for the category "Analytics".
Analytical cookies help us understand how visitors interact with the website.
Advertising cookies are used to show visitors relevant ads and marketing campaigns.
Functional cookies help with features such as sharing content on social media platforms and collecting feedback.
Performance cookies tell us which pages are popular, which helps us deliver a better user experience.
You can change your cookie settings or withdraw your consent at any time.
If you continue to use this site, we will assume that you are happy with it.
The technical storage or access is needed for statistical purposes only.
Consenting lets us process data such as browsing behaviour or unique IDs on this site.
Not consenting may affect certain features and functions.
We value your privacy.
Accept all cookies
Reject all | Manage preferences
Read our privacy policy to learn how we handle your personal data.
By clicking "Accept", you consent to the processing of your personal information.
By submitting this form you agree to our terms and conditions and privacy notice.
This site is protected by reCAPTCHA, and the Google Privacy Policy and Terms of Service apply.
Do not sell or share my personal information
Copyright 2021 {name}. All rights reserved.
Copyright © 2009-2024 {name} Ltd.
© 2023 {name}
© {name} Inc. All Rights Reserved. Privacy Policy | Terms of Use
(c) 2019 {name}, all rights reserved
All rights reserved.
All trademarks are the property of their respective owners.
No part of this site may be reproduced without written permission.
Proudly powered by WordPress
Powered by {name} | Theme by {name}
Website design by {name}.
Registered in England and Wales, company number 01234567.
Posted on {date} by {name}
Posted on {date}
Posted by {name} on {date} in News, Uncategorized.
Posted in Uncategorized | Tagged news, updates | 3 Comments
This entry was posted in Blog on {date}. Bookmark the permalink.
Published {date} at 10:42 am
Last updated on {date}.
By {name} | {date} | 5 min read
{date}by {name}3 min readShare
{date}{name}No CommentsEdit
{date} · 12 comments
{date}by {name}Leave a comment
{date}{name}7 min readSaveShare
by {name}{date}2 CommentsReply
Written by {name}on {date}Reading time: 6 minutes
NewsPosted {date}by {name}0 comments
{name}Staff writer{date}5 min read
Posted by {name} at 9:30 AM on {date} from the editor's desk.
Posted by {name} on {date}.
{name} says:
{date} at 4:15 pmReply
Filed under: General
Leave a Reply Cancel reply
Leave a comment
Your email address will not be published.
Your email address will not be published. Required fields are marked *
Save my name, email, and website in this browser for the next time I comment.
Notify me of follow-up comments by email.
Notify me of new posts by email.
You must be logged in to post a comment.
Please log in or register to join the discussion.
Comments are closed.
Be the first to comment on this article!
Your comment is awaiting moderation.
This site uses Akismet to reduce spam. Learn how your comment data is processed.
You are commenting using your account. Log out or change.
Fill in your details below or click an icon to log in:
Name * Email * Website
Share this article on Facebook, Twitter or LinkedIn.
Share this:
Share on Facebook Share on Twitter Share by email
Click to share on Pinterest (Opens in new window)
Follow us on Instagram, Facebook and YouTube.
Like this post? Share it with your friends!
Subscribe to our newsletter.
Subscribe to our newsletter for the latest news and special offers.
Sign up for our weekly newsletter and get updates straight to your inbox!
Enter your email address to follow this blog and receive notifications of new posts.
Join our mailing list and never miss a story.
You can unsubscribe at any time.
Thank you for subscribing!
Oops! Something went wrong while submitting the form.
Please enable JavaScript to use this site.
JavaScript seems to be disabled in your browser.
Your browser does not support the video tag.
You are using an outdated browser. Please upgrade your browser to improve your experience.
Your shopping cart is empty.
Forgot your password? Click here to reset it.
Don't have an account? Sign up now.
Already have an account? Log in.
We may earn a commission when you buy through links on our site.
Skip to main content
Back to top
Click here to read more.
Continue reading →
« Previous post | Next post »
You are here: Home > News > Archive
Page 1 of 12 Next Last
Advertisement""".split("\n")

MENU_ITEMS = """\
Home, About, About us, Contact, Contact us, News, Blog, Shop, Products, Services, Login, Log in, Sign in, Sign up, \
Register, Search, Menu, Cart, Checkout, My account, Help, FAQ, Support, Careers, Press, Events, Gallery, Archives, \
Categories, Privacy, Privacy policy, Cookie policy, Terms, Terms of service, Terms of use, Sitemap, Subscribe, \
Newsletter, RSS, Facebook, Twitter, Instagram, Pricing, Reviews, Read more, Related posts, Recent posts, Add to cart, \
Share, Print, Next, Previous, Accessibility, Advertise""".split(", ")

LOADED_WORDS = ["cookies"] * 4 + "cookie privacy copyright consent comments rights email website browser love".split()
"""Words that are common in boilerplate or in readers' comments, and that prose may use all the same."""

PROSE = """\
Bake the cookies for twelve minutes, until the edges turn brown.
These cookies are soft in the middle and keep for a week in a tin.
She sold chocolate chip cookies at the school fair.
Roll the cookie dough into balls and chill them overnight.
The recipe uses brown butter, which gives the cookies a nutty taste.
We made oatmeal cookies with the children on Sunday.
My grandmother's ginger cookies are the best I have eaten.
Let the cookies cool on a wire rack before you ice them.
The bakery sells bread, cakes and cookies.
Use a cookie cutter to stamp out stars.
The court ruled that the copyright had expired long before the film was made.
Copyright law protects the wording of a book but not its ideas.
The author sold the film rights to a small studio.
The treaty reserved all fishing rights for the islanders.
A tall hedge gives the garden some privacy.
Regulators fined the bank for breaking privacy law.
The new privacy bill would limit what insurers may collect.
Surgeons must obtain informed consent before an operation.
The council gave its consent to the new bridge.
The minister declined to comment on the report.
Her comments angered the farmers' union.
The company's share price fell after the announcement.
The two families share a kitchen and a small yard.
Few economists subscribe to that theory today.
The parish newsletter reported a record harvest.
Guards were posted on every bridge into the city.
The firm posted a loss in the third quarter.
The ferry is powered by two diesel engines.
The chef changes the menu every season.
The browser sends a request, and the server returns a page.
An attacker who steals the password can read every email.
We use a wooden spoon to stir the sauce.
We use solar panels to heat the water.
This site was once a Roman fort.
The search team found the hikers near their home.
The contact lens was invented in the nineteenth century.
On 4 May 2019, the river burst its banks.
The novel was published in March 1925 by a small press.
The terms of the contract were never made public.
Please leave the gate closed so that the sheep stay in.""".split("\n")
